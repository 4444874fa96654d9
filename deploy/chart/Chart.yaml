apiVersion: v2
name: snug
description: Says what each container should request, as a live page, an API and metrics
type: application
version: 0.1.0
appVersion: 0.1.0
