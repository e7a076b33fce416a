from hindlog.cli import main

main(prog_name="hindlog")
