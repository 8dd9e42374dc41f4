"""`python -m sift`."""

import os
import sys

if __name__ == "__main__":
    # `-m` puts the working directory first, where a project may have its own `select.py`.
    here = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    if not sys.flags.safe_path and sys.path[0] != here:
        del sys.path[0]

    from sift_launcher import main

    main()
