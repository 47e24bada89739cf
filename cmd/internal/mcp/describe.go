package mcp

import (
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "system describe", MCP: "system.describe", Hidden: true,
		Summary: "Explain mcl, a tool or one action in full, with an example", Example: "mcl system describe research.submit",
	}, describe)
	porcelain.Register(porcelain.Action{
		Name: "system capabilities", MCP: "system.capabilities", Hidden: true,
		Summary: "Show who you are here, each action you have, and the limits", Example: "mcl system capabilities",
	}, capabilities)
}

type describeInput struct {
	Topic string `json:"topic" arg:"[TOPIC]" help:"a tool, or tool.action"`
}

type description struct {
	Guide   string          `json:"guide,omitempty"`
	Actions []actionSummary `json:"actions"`
}

type actionSummary struct {
	Action  string        `json:"action"`
	Summary string        `json:"summary"`
	Help    string        `json:"help,omitempty"`
	Fields  []fieldDetail `json:"fields,omitempty"`
	Example any           `json:"example,omitempty"`
}

type fieldDetail struct {
	Name     string   `json:"name"`
	Type     string   `json:"type"`
	Required bool     `json:"required,omitempty"`
	Help     string   `json:"help"`
	Values   []string `json:"values,omitempty"`
}

const guide = Instructions + `
A claim is words. A formalization is a Lean file for it whose theorem ends in sorry. A proof file repeats that file's definitions and proves the theorem of the same name.
ref takes a name, an ID, a hash or a unique prefix. Files are sent as text, never as paths.
To change something that exists, send expect: the cid that you last read. If someone else changed it first, read it again.
A call that takes too long returns a job. It goes on even if you leave; system.job waits for its result.
Where help or a remedy names a command or a --flag, use the action or field of that name.`

func describe(_ context.Context, _ *porcelain.Session, in describeInput) (description, error) {
	var out description
	if in.Topic == "" {
		out.Guide = guide
	}
	for _, tool := range Tools() {
		for _, action := range tool.Actions {
			summary := actionSummary{Action: action.MCP, Summary: action.Summary}
			switch in.Topic {
			case "":
			case action.MCP, action.Verb:
				for _, field := range action.Inputs() {
					summary.Fields = append(summary.Fields, fieldDetail{field.Name, TypeOf(field), field.Required, field.Help, field.Enum})
				}
				fallthrough
			case tool.Name:
				summary.Help, summary.Example = strings.TrimSpace(action.Help), action.ExampleCall()
			default:
				continue
			}
			out.Actions = append(out.Actions, summary)
		}
	}
	if len(out.Actions) == 0 {
		return out, object.Invalidf("there is no tool or action %q", in.Topic).WithRemedy("leave the topic out to list them all")
	}
	return out, nil
}

type capabilitiesResult struct {
	Version string              `json:"version"`
	Actor   object.Actor        `json:"actor"`
	Tools   map[string][]string `json:"tools"`
	Never   []string            `json:"never"`
	Limits  limits              `json:"limits"`
}

type limits struct {
	MessageBytes int     `json:"message_bytes"`
	ResultBytes  int     `json:"result_bytes"`
	WaitSeconds  float64 `json:"wait_seconds"`
}

func capabilities(_ context.Context, s *porcelain.Session, _ struct{}) (capabilitiesResult, error) {
	out := capabilitiesResult{
		Version: porcelain.Version, Actor: s.Actor, Tools: map[string][]string{},
		Never:  []string{"set a status", "sign a review", "change trust or policy", "run a shell", "read or write a path"},
		Limits: limits{MaxMessage, MaxResult, s.Patience.Seconds()},
	}
	for _, tool := range Tools() {
		out.Tools[tool.Name] = tool.Verbs()
	}
	return out, nil
}
