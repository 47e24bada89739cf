package inspect

import (
	"fmt"
	"strings"

	"github.com/mathclaim/mcl/object"
)

// summarize says in one line what a version holds.
func summarize(g object.Graph, record object.Record) string {
	body, err := object.Load[object.Body](g, record.Body)
	text := "(withheld)"
	if head, _ := object.Head(g, record.Entity); record.Restricted || head.Version != nil && head.Restricted {
		text = "(restricted)" // a listing is easily pasted elsewhere
	} else if err == nil {
		text = describe(g, body)
	}
	if record.Name != "" {
		text = strings.TrimSuffix(record.Name+": "+text, ": ")
	} else if len(record.About) == 1 || record.IsReading() {
		text = strings.TrimSuffix(labelOf(g, record.About[0])+": "+text, ": ")
	}
	if record.Retracted {
		text = "(retracted) " + text
	}
	const most = 100
	if letters := []rune(strings.Join(strings.Fields(text), " ")); len(letters) > most {
		return string(letters[:most-1]) + "…"
	}
	return text
}

func describe(g object.Graph, body object.Body) string {
	switch body := body.(type) {
	case *object.Claim:
		return body.Text
	case *object.Formalization:
		return body.Theorem
	case *object.Checkout:
		return "checked " + body.At.String()
	case *object.Snapshot:
		return fmt.Sprintf("%s, %d modules", body.Project, len(body.Modules))
	case *object.Environment:
		return fmt.Sprintf("Lean %s with %d dependencies", body.LeanVersion, len(body.Dependencies))
	case *object.Edge:
		return fmt.Sprintf("%s %s %s", labelOf(g, body.From), body.Type, labelOf(g, body.To))
	case *object.Evidence:
		return describeEvidence(body)
	case *object.Review:
		if body.Type != object.ReviewFidelity {
			return fmt.Sprintf("%s concludes %s", body.Reviewer, body.Novelty)
		} else if body.Accepts {
			return body.Reviewer + " accepts the statement"
		}
		return body.Reviewer + " rejects the statement"
	case *object.Decision:
		return fmt.Sprintf("%s by %s", body.Type, body.Decider)
	case *object.Credit:
		return fmt.Sprintf("%s as %s", body.Who.Name, body.Role)
	case object.Searchable:
		title, text := body.Prose()
		return strings.TrimSpace(title + " " + text)
	}
	return ""
}

// describeEvidence repeats what evidence says. Whether it counts is for status to say.
func describeEvidence(evidence *object.Evidence) string {
	switch {
	case evidence.Report != nil:
		return fmt.Sprintf("%s reports %q", evidence.Report.By, evidence.Report.Label)
	case evidence.Check != nil && evidence.Check.Reason != "":
		return fmt.Sprintf("%s %s (%s)", evidence.Type, evidence.Result, evidence.Check.Reason)
	}
	return fmt.Sprintf("%s %s", evidence.Type, evidence.Result)
}

func labelOf(g object.Graph, id object.EntityID) string {
	if heads, err := g.Heads(id); err == nil && len(heads) > 0 {
		return heads[0].Label()
	}
	return id.String()
}
