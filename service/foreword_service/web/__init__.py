"""The HTTP face of the service: its JSON API and the keyboard page."""

from foreword_service.web.app import create_app

__all__ = ["create_app"]
