"""WhatsApp's formatting."""

from gateway.channels.markup.markers import Markers

WHATSAPP = Markers(limit=4096)
