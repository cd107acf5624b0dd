"""Where things are kept: the database and the stored files."""
