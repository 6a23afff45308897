"""Finds the events about an object."""

from __future__ import annotations

from .._cluster.reader import ClusterReader
from .._objects.reference import Manifest


def events_of(reader: ClusterReader, subject: Manifest, *reasons: str) -> list[Manifest]:
    """Return the object's events that have one of these reasons, oldest first."""
    metadata = subject["metadata"]
    events = [
        event
        for event in reader.list_objects("Event", metadata["namespace"]) or ()
        if event["involvedObject"].get("uid") == metadata["uid"] and event.get("reason") in reasons
    ]
    return sorted(events, key=lambda event: event.get("lastTimestamp") or "")
