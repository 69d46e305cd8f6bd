"""Other programs' formats as Markdown. Bytes and text go in and text comes out; nothing here knows a vault."""
