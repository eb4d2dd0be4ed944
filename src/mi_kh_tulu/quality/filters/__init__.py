"""One module for each filter, whose `find` names the rows that fail it. `quality/table.py` lists them."""
