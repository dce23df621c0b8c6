import sys

from textattr.cli import main

sys.exit(main())
