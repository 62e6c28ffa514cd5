"""Runs migrations on the connection that `pickwell.base.migrate` hands over."""

from alembic import context

from pickwell.shop.services import whole_schema

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=whole_schema(),
    render_as_batch=True,
    transactional_ddl=True,
)
with context.begin_transaction():
    context.run_migrations()
