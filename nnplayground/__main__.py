import sys

from nnplayground.cli import main

sys.exit(main())
