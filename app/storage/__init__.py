"""The tables, the stored files, and backups of both."""
