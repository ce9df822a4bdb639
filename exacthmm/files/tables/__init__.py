"""Pasted tables: cutting them into cells, and finding what each cell stands for."""
