"""The Prefect flow and its schedule. Importing this turns Prefect's analytics off, before Prefect loads."""

import os

os.environ |= {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
}
