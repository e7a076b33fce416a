"""`hindlog setup`: one module per agent says which files should hold what, and `plans` does the rest."""
