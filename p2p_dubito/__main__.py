import sys

from p2p_dubito.cli.main import main

sys.exit(main())
