"""Spreadsheets: their headers, their cells, and the records that their rows make."""
