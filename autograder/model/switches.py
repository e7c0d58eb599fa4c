"""The environment variables through which a staff page runs a command."""

ACTING_AS = "CLUSTERLAB_AS"  # who runs it, in place of their login
AS_EVENTS = "CLUSTERLAB_EVENTS"  # it prints one line of JSON for each thing that it says
