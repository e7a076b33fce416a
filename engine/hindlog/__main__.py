import gc


def run() -> None:
    # Most of a short command's life is imports, and collecting among those finds nothing.
    gc.set_threshold(50_000)
    from hindlog.cli import main

    try:
        main(prog_name="hindlog")
    finally:
        gc.freeze()  # Nor does the collection at exit.


if __name__ == "__main__":
    run()
