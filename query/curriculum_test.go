package query_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
)

// course builds a graph from lines "topic NAME", "TYPE NAME TARGET TRACK" and "FROM hard|soft|uses TO".
func course(t *testing.T, lines string) *query.Curriculum {
	t.Helper()
	blocks := object.Blocks{}
	graph := object.NewCatalog(blocks)
	edgeTypes := map[string]object.EdgeType{"hard": object.EdgeHardPrerequisite, "soft": object.EdgeSoftPrerequisite, "uses": object.EdgeDependsOn}
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		w := strings.Fields(line)
		version := &object.Version{Entity: topicID(w[1]), Name: w[1], Actor: object.Actor{Name: "alice"}}
		var body object.Body = &object.Concept{Title: w[1]}
		if len(w) == 3 {
			edge := &object.Edge{Type: edgeTypes[w[1]], From: topicID(w[0]), To: topicID(w[2])}
			body, version.Entity, version.About = edge, edge.ID(), []object.EntityID{edge.From, edge.To}
		} else if len(w) == 4 {
			version.About = []object.EntityID{topicID(w[2])}
			body = &object.Unit{Type: object.UnitType(w[0]), Title: w[1], Target: topicID(w[2]), Audiences: w[3:], Objectives: w[:1], Text: line}
		}
		var err error
		version.Of = body.Kind()
		if version.Body, err = object.Save(blocks, body); err != nil {
			t.Fatal(err)
		}
		cid, err := object.Save(blocks, version)
		if err == nil {
			err = graph.Add(object.Record{CID: cid, Version: version})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return query.NewCurriculum(graph)
}

func topicID(name string) object.EntityID { return object.DeriveEntityID(object.KindConcept, name) }

func describeRoute(route *query.Route) string {
	var words []string
	add := func(format string, topics ...query.Topic) {
		for _, topic := range topics {
			words = append(words, fmt.Sprintf(format, topic.Name))
		}
	}
	for _, step := range route.Steps {
		add("%s", step.Topic)
		add("or:%s", step.Alternatives...)
		add("helpful:%s", step.Helpful...)
	}
	add("gap:%s", route.Gaps...)
	return strings.Join(words, " ")
}

func TestCurriculumPath(t *testing.T) {
	const lines = `
		topic sum
		topic induction
		topic algebra
		topic sets
		definition steps induction school
		example dominoes induction school
		history pascal induction school
		motivation pattern sum school
		example table sum school
		worked_proof by-induction sum school
		worked_proof by-pairing sum school
		frontier_note beyond sum school
		explanation terse sum expert
		by-induction hard induction
		by-pairing hard algebra
		by-pairing soft pascal
		terse hard induction
		sum uses sets`
	for _, c := range []struct{ target, audience, known, want string }{
		{"sum", "", "", "pattern table by-pairing or:by-induction helpful:pascal beyond gap:algebra"},
		{"sum", "School", "induction pattern", "table by-induction or:by-pairing beyond"},
		{"by-induction", "", "", "steps dominoes by-induction or:by-pairing"},
		{"sum", "expert", "", "terse gap:induction"},
		{"sum", "expert", "by-induction", "terse"},
		{"induction", "", "induction", ""},
	} {
		var known []object.EntityID
		for name := range strings.FieldsSeq(c.known) {
			known = append(known, topicID(name))
		}
		route, err := course(t, lines).Path(topicID(c.target), c.audience, known...)
		if err != nil {
			t.Fatal(err)
		}
		if got := describeRoute(route); got != c.want {
			t.Errorf("%v: got %q", c, got)
		}
	}
}

func TestCurriculumCycles(t *testing.T) {
	const topics = "topic a\ntopic b\nexample on-a a one\n"
	for lines, want := range map[string]string{
		"a hard b\nb hard a":                                 "a -> b -> a",
		"a hard b\nb soft a\nb uses a":                       "",
		"on-a hard a":                                        "a -> on-a -> a",
		"example on-b b one\non-a hard b\non-b hard a":       "a -> on-a -> b -> on-b -> a",
		"example on-b b two\non-a hard b\non-b hard a":       "",
		"application on-b b one\non-a hard b\non-b hard a":   "",
		"example on-b b two\non-a hard on-b\non-b hard on-a": "on-a -> on-b -> on-a",
	} {
		err := course(t, topics+lines).CheckCycles(topicID("a"))
		if want == "" && err != nil || want != "" && (!object.HasCode(err, query.CodePrerequisiteCycle) || !strings.HasSuffix(err.Error(), want)) {
			t.Errorf("%q: got %v, want %q", lines, err, want)
		}
	}
}
