import gc
import sys


def main() -> None:
    try:
        # In here, so that Ctrl-C during the imports is quiet too.
        from gateway.cli.main import app

        app(prog_name="laneway")
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        # Python would scan all that was imported once more as it exits, for a sixth of a command's time.
        gc.freeze()


if __name__ == "__main__":
    main()
