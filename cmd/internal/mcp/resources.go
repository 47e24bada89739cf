package mcp

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"github.com/mathclaim/mcl/cmd/internal/work"
)

// A resource is a read whose one argument is the end of a URI.
type resource struct{ name, action, field, description string }

var resources = []resource{
	{"object", "query.get", "ref", "Any object, by name, ID or hash"},
	{"status", "verify.status", "ref", "What the evidence establishes about a claim"},
	{"report", "research.report", "campaign", "Where each claim of a campaign stands"},
}

// Find returns the action that is offered as "tool.action".
func Find(name string) (Action, bool) {
	for _, tool := range Tools() {
		for _, action := range tool.Actions {
			if action.MCP == name {
				return action, true
			}
		}
	}
	return Action{}, false
}

func (s *Server) addResources() {
	for _, r := range resources {
		action, offered := Find(r.action)
		if !offered {
			continue
		}
		prefix := "mcl://" + r.name + "/"
		template := protocol.NewResourceTemplate(prefix+"{+"+r.field+"}", r.name,
			protocol.WithTemplateDescription(r.description), protocol.WithTemplateMIMEType("application/json"))
		s.core.AddResourceTemplate(template, func(ctx context.Context, request protocol.ReadResourceRequest) ([]protocol.ResourceContents, error) {
			word, err := url.PathUnescape(strings.TrimPrefix(request.Params.URI, prefix))
			if err != nil {
				return nil, err
			}
			result, err := s.dispatch(ctx, s.request(ctx, call{Action: action, input: mustJSON(map[string]string{r.field: word})}))
			if err != nil {
				failure := work.AsError(err)
				return nil, fmt.Errorf("%w [%s]: %s", failure, failure.Code, failure.Remedy)
			}
			return []protocol.ResourceContents{protocol.TextResourceContents{URI: request.Params.URI, MIMEType: "application/json", Text: string(result)}}, nil
		})
	}
}
