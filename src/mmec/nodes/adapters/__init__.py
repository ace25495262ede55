"""The services, clients and topics that carry the interfaces of the core."""
