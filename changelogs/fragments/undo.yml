---
minor_changes:
  - The undo record has format version 2, which holds each owner's settings and the time of its last change. Version 1
    records are migrated with their next write. Release 1.0.0 cannot read version 2.
  - With ``state=absent``, the owner ``*`` means every owner. An undo under an owner that has set nothing names those
    that have.
  - The new option ``request_timeout`` limits each request to the API server, its retries included. Reads and dry runs
    are tried again after a server error or silence.
  - A row's ``action`` is ``unconfirmed`` where a write got no answer and could not be read back.
bugfixes:
  - A setting that two owners give stays until both have left.
  - A value that ``kubectl rollout undo`` brought back, and a sidecar that was set again after an edit, are undone.
  - Undo restores duplicate variables beside later edits, and gives up the ownership of the fields that it restores.
  - A write that was stored is reported so, even if its answer was lost.
  - Status updates and other owners' runs no longer use up retries.
  - An object that someone else creates during the run is merged into, not overwritten.
  - A ``definition`` of a kind that ends in ``List`` is written.
  - Diffs hide Secret data and env values inside annotations and YAML text.
