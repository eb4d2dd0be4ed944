"""One module for each command. Its docstring is the command's help, and `run` returns whether all was fine.

They import nothing heavy at the top, so that `--help` is quick.
"""
