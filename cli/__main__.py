import sys

from zoogym.cli.main import main

sys.exit(main())
