"""`ipm-wsss review`: the report's page, served with every image and the tools to correct them."""
