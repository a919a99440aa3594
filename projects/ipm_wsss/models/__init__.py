"""The networks and their losses. `ipm_wsss.register` imports them all."""
