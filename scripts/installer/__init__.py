"""What install.sh and install.ps1 run. Standard library only: nothing is installed yet.

Both scripts carry a packed copy. After a change here, run `python3 scripts/pack_installer.py`.
"""
