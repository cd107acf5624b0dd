"""The command's side of an import: the files on its machine, and those that it downloads."""
