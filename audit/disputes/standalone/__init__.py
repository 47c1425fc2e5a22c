"""Scripts for strangers to read and run. They import nothing of Housebook."""
