"""One package per tab. Tabs do not import each other."""
