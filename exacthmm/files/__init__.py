"""Reading and writing example files, pasted tables and Rosalind text."""
