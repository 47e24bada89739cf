// Package serving holds the actions for the MCP server.
package serving
