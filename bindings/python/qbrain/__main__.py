import sys

from qbrain.cli import main

sys.exit(main())
