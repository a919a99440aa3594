#!/usr/bin/env python
import sys

from ipm_wsss.cli.tools import test

if __name__ == "__main__":
    sys.exit(test())
