"""What `erstwhile run` does inside the user's interpreter."""

import os

#: Goes on PYTHONPATH. It holds only a `sitecustomize`, so the interpreter sees none of our other packages.
BOOT_FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "boot")
