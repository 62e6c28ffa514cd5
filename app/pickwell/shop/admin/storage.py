"""Admin sessions and jobs. They live in the database, so any replica can answer for them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import msgspec
from sqlalchemy import (
    Column,
    Connection,
    Float,
    Integer,
    LargeBinary,
    String,
    Table,
    delete,
    insert,
    select,
    update,
)

from pickwell.base.schema import UtcDateTime, metadata
from pickwell.tables.text import Stated

UploadKind = Literal["product", "prices", "orders", "beliefs", "prior", "definition", "category"]
JobState = Literal["running", "done", "failed"]

admin_sessions = Table(
    "admin_sessions",
    metadata,
    Column("digest", String, primary_key=True),
    Column("expires_at", UtcDateTime, nullable=False),
)

admin_jobs = Table(
    "admin_jobs",
    metadata,
    Column("id", String, primary_key=True),
    Column("started_at", UtcDateTime, nullable=False),
    Column("state", String, nullable=False),
    Column("progress", Float),
    Column("result", LargeBinary),
    Column("error", String),
)

admin_uploads = Table(
    "admin_uploads",
    metadata,
    Column("id", String, primary_key=True),
    Column("uploaded_at", UtcDateTime, nullable=False),
    Column("kind", String, nullable=False),
    Column("product", String, nullable=False),
    Column("version", Integer, nullable=False),
    Column("template", String),
    Column("filename", String, nullable=False),
    Column("content", LargeBinary, nullable=False),
    Column("options", String, nullable=False, server_default="{}"),
)


@dataclass(frozen=True)
class Job:
    id: str
    started_at: datetime
    state: JobState = "running"
    progress: float | None = None
    result: Any = None
    error: str | None = None


@dataclass(frozen=True)
class Upload:
    id: str
    uploaded_at: datetime
    kind: UploadKind
    product: str
    version: int
    """The version that the preview compares with; 0 for a new product."""
    template: str | None
    filename: str
    content: bytes
    stated: Stated


def add_session(connection: Connection, digest: str, now: datetime, expires_at: datetime) -> None:
    connection.execute(delete(admin_sessions).where(admin_sessions.c.expires_at < now))
    connection.execute(insert(admin_sessions).values(digest=digest, expires_at=expires_at))


def has_session(connection: Connection, digest: str, now: datetime) -> bool:
    columns = admin_sessions.c
    found = select(columns.digest).where(columns.digest == digest, columns.expires_at > now)
    return connection.scalar(found) is not None


def delete_session(connection: Connection, digest: str) -> None:
    connection.execute(delete(admin_sessions).where(admin_sessions.c.digest == digest))


def save_job(connection: Connection, job: Job) -> None:
    outcome = {
        "state": job.state,
        "progress": job.progress,
        "result": msgspec.json.encode(job.result),
        "error": job.error,
    }
    if not connection.execute(update(admin_jobs).where(admin_jobs.c.id == job.id).values(outcome)).rowcount:
        connection.execute(insert(admin_jobs).values(id=job.id, started_at=job.started_at, **outcome))


def find_job(connection: Connection, job_id: str) -> Job | None:
    row = connection.execute(select(admin_jobs).where(admin_jobs.c.id == job_id)).first()
    return None if row is None else Job(**row._asdict() | {"result": msgspec.json.decode(row.result)})


def add_upload(connection: Connection, upload: Upload) -> None:
    options = msgspec.json.encode(upload.stated).decode()
    connection.execute(insert(admin_uploads), vars(upload) | {"options": options})


def find_upload(connection: Connection, upload_id: str) -> Upload | None:
    row = connection.execute(select(admin_uploads).where(admin_uploads.c.id == upload_id)).first()
    if row is None:
        return None
    fields = row._asdict()
    return Upload(stated=msgspec.json.decode(fields.pop("options"), type=Stated), **fields)


def has_upload(connection: Connection, upload_id: str) -> bool:
    return connection.scalar(select(admin_uploads.c.id).where(admin_uploads.c.id == upload_id)) is not None


def delete_upload(connection: Connection, upload_id: str) -> None:
    connection.execute(delete(admin_uploads).where(admin_uploads.c.id == upload_id))


def delete_older(connection: Connection, moment: datetime) -> None:
    connection.execute(delete(admin_jobs).where(admin_jobs.c.started_at < moment))
    connection.execute(delete(admin_uploads).where(admin_uploads.c.uploaded_at < moment))
