"""The index that servers share through PostgreSQL."""
