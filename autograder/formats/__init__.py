"""Files, spreadsheets and markup: reading and writing them safely."""
