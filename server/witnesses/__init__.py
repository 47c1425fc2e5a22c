"""Getting the log's heads cosigned, in the background of the service."""
