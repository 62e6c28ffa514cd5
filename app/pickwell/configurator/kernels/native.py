"""What the kernels need from numba beyond plain loops: bit counts, pointers and bundles of arrays.

Numba passes an array as seven words and counts references to it on every call. The kernels share some
sixty arrays, so they get one pointer to a table of addresses instead. They index without bounds checks
and without wrapping negative indices.
"""

import threading
from collections.abc import Callable
from hashlib import sha256
from inspect import getfile
from pathlib import Path
from types import NoneType
from typing import Any, TypeVar, cast, get_type_hints

import numpy as np
from llvmlite import binding, ir  # type: ignore[import-untyped]
from numba import cfunc, extending, njit, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True}
_WORD = ir.IntType(64)
_DEFINED_AT_ZERO = ir.Constant(ir.IntType(1), 0)
_NATIVE_TYPES = {
    NoneType: types.none,
    int: types.int64,
    float: types.float64,
    Ints: types.CPointer(types.int64),
    Floats: types.CPointer(types.float64),
}

_unlinked: list[tuple[str, Callable[..., Any], Any]] = []
_linked: list[Any] = []
_link_lock = threading.Lock()


def kernel(function: Function) -> Function:
    """An entry point: compiled on first use, cached on disk, and run without the GIL."""
    return cast(Function, njit(cache=True, nogil=True, **_OPTIONS)(function))


def routine(function: Function) -> Function:
    """A function that only kernels call."""
    return cast(Function, extending.register_jitable(**_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A routine too small to be worth a call."""
    return cast(Function, extending.register_jitable(forceinline=True, **_OPTIONS)(function))


def shared(function: Function) -> Function:
    """A large routine, compiled once and called by its address. Numba would compile it into every caller."""
    hints = [_NATIVE_TYPES.get(hint) or hint._numba_type_ for hint in get_type_hints(function).values()]
    signature = hints[-1](*hints[:-1])
    symbol = f"{function.__module__}.{function.__name__}"
    _unlinked.append((symbol, function, signature))
    return cast(Function, types.ExternalFunction(symbol, signature))


def link() -> None:
    """Compile or load the shared routines. No kernel may run before this."""
    with _link_lock:
        # Each was defined after those that it calls.
        for symbol, function, signature in _unlinked[len(_linked) :]:
            _linked.append(cfunc(signature, cache=True, error_model="numpy")(function))
            binding.add_symbol(symbol, _linked[-1].address)


def lowest_bit(word: int) -> int:
    return (word & -word).bit_length() - 1


def highest_bit(word: int) -> int:
    return word.bit_length() - 1


def bit_count(word: int) -> int:
    return word.bit_count()


def shifted(array: Ints, start: int) -> Ints:
    return array[start:]


def copy(source: Ints, target: Ints, count: int) -> None:
    target[:count] = source[:count]


def _on_word(function: Callable[[int], int], emit: Callable[[Any, Any], Any]) -> None:
    extending.type_callable(function)(lambda context: lambda word: types.int64)
    extending.lower_builtin(function, types.int64)(lambda context, builder, _, words: emit(builder, words[0]))


def _emit_shifted(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array, start = arguments
    if isinstance(signature.args[0], types.Array):
        array = context.make_array(signature.args[0])(context, builder, array).data
    return builder.gep(array, [start])


def _emit_copy(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    source, target, count = arguments
    cgutils.raw_memcpy(builder, target, source, count, itemsize=8, align=8)
    return context.get_dummy_value()


_on_word(lowest_bit, lambda builder, word: builder.cttz(word, _DEFINED_AT_ZERO))
_on_word(highest_bit, lambda builder, word: builder.sub(_WORD(63), builder.ctlz(word, _DEFINED_AT_ZERO)))
_on_word(bit_count, lambda builder, word: builder.ctpop(word))
extending.type_callable(shifted)(lambda context: lambda array, start: _NATIVE_TYPES[Ints])
extending.lower_builtin(shifted, types.Any, types.Integer)(_emit_shifted)
extending.type_callable(copy)(lambda context: lambda source, target, count: types.none)
extending.lower_builtin(copy, types.CPointer, types.CPointer, types.Integer)(_emit_copy)


class _BundleType(types.Type):  # type: ignore[misc]
    def __init__(self, fields: dict[str, Any], folder: Path) -> None:
        self.fields = fields
        # Numba's cache watches only an entry point's own file. With all sources in the name of the
        # argument type, a change to any routine compiles the kernels anew.
        paths = sorted({Path(__file__), *folder.glob("*.py")})
        sources = b"".join(path.read_bytes() for path in paths)
        super().__init__(f"Bundle{sha256(sources).hexdigest()[:12]}")


class Bundle:
    """Subclasses annotate fields as `int`, `Ints` or `Floats`. Arrays must never be rebound."""

    _numba_type_: _BundleType

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls).items()
        fields = {name: _NATIVE_TYPES[hint] for name, hint in hints if name[0] != "_"}
        cls._numba_type_ = _BundleType(fields, Path(getfile(cls)).parent)

    def __init__(self, contents: dict[str, Any]) -> None:
        table = []
        for name, field_type in self._numba_type_.fields.items():
            content = contents[name]
            if field_type != types.int64:
                content = np.ascontiguousarray(content, dtype=field_type.dtype.name)
            setattr(self, name, content)
            table.append(content if field_type == types.int64 else content.ctypes.data)
        self._table = np.array(table, dtype=np.int64)
        self._address = self._table.ctypes.data


class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = _BundleType

    def generic_resolve(self, bundle: _BundleType, name: str) -> Any:
        return bundle.fields.get(name)


def _emit_field(context: Any, builder: Any, bundle: _BundleType, table: Any, name: str) -> Any:
    # Vectorising the kernels' short loops makes them slower, and doubles the time to compile them.
    builder.function.attributes.add("optsize")
    slots = builder.bitcast(table, context.get_value_type(bundle.fields[name]).as_pointer())
    field = builder.load(builder.gep(slots, [_WORD(list(bundle.fields).index(name))]))
    field.set_metadata("invariant.load", builder.module.add_metadata([]))
    return field


def _unbox(bundle_type: _BundleType, bundle: Any, boxing: Any) -> Any:
    number = boxing.pyapi.object_getattr_string(bundle, "_address")
    address = boxing.pyapi.long_as_voidptr(number)
    boxing.pyapi.decref(number)
    return extending.NativeValue(address)


extending.register_model(_BundleType)(extending.models.OpaqueModel)
extending.infer_getattr(_Fields)
extending.lower_getattr_generic(_BundleType)(_emit_field)
extending.unbox(_BundleType)(_unbox)
