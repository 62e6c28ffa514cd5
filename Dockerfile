FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir uv==0.14.0
ENV UV_PROJECT_ENVIRONMENT=/opt/pickwell UV_COMPILE_BYTECODE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /source
# Dependencies first: their layer survives a change to the source.
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-cache --no-default-groups --no-install-project
COPY . .
RUN uv sync --frozen --no-cache --no-default-groups --no-editable

FROM python:3.11-slim-bookworm
# For quotes to buyers whose names are in Chinese, Japanese, Korean, Thai or an Indian script.
RUN apt-get update && apt-get install -y --no-install-recommends fonts-noto-core fonts-wqy-microhei \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --no-log-init --create-home pickwell && install -d -o pickwell -g pickwell /data
COPY --from=build /opt/pickwell /opt/pickwell
# The installation is read-only, so compiled solver code is kept in the volume.
ENV PATH=/opt/pickwell/bin:$PATH PICKWELL_DATA_DIR=/data NUMBA_CACHE_DIR=/data/compiled
USER 10001
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=90s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/health', timeout=4)"]
ENTRYPOINT ["pickwell"]
CMD ["serve", "--host", "0.0.0.0"]
