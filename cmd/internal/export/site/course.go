package site

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/export/site/typeset"
	"github.com/mathclaim/mcl/cmd/internal/lesson"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
	"github.com/mathclaim/mcl/verify"
)

// A learningPath is the route to one claim or concept on one track.
type learningPath struct {
	Target   *node
	Audience string
	URL      string
	// Earlier counts the first steps, which a long path leaves to the paths of their own topics.
	Earlier int
	Steps   []stepView
	Gaps    []string
	Problem string
}

// A pathPlace is where a unit stands on a path. After the last unit comes the path's target.
type pathPlace struct {
	Path           *learningPath
	Previous, Next *node
}

type stepView struct {
	Unit, Teaches         *node
	Alternatives, Helpful []*node
}

// maxSteps keeps the pages of a long course from growing with its square.
const maxSteps = 200

func (s *site) planPaths() error {
	curriculum := query.NewCurriculum(s)
	for _, target := range slices.Concat(s.claims, s.concepts) {
		if len(target.Units) == 0 {
			continue
		}
		audiences, err := curriculum.Audiences(target.id)
		if err != nil {
			return err
		}
		for _, audience := range audiences {
			path := &learningPath{Target: target, Audience: audience, URL: s.folder.Stem("paths", target.Name+"-"+audience, target.id.String()+audience) + ".html"}
			if err := s.route(curriculum, path); err != nil {
				return err
			}
			target.Paths, s.Paths = append(target.Paths, path), append(s.Paths, path)
		}
	}
	return nil
}

func (s *site) nodesOf(topics []query.Topic) []*node {
	var nodes []*node
	for _, topic := range topics {
		if n := s.nodes[topic.ID]; n != nil {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func (s *site) route(curriculum *query.Curriculum, path *learningPath) error {
	route, err := curriculum.Path(path.Target.id, path.Audience)
	if object.HasCode(err, query.CodePrerequisiteCycle) {
		path.Problem, route = err.Error(), &query.Route{}
		s.folder.Notef("%s has no route: %s", path.URL, path.Problem)
	} else if err != nil {
		return err
	}
	path.Earlier = max(0, len(route.Steps)-maxSteps)
	for _, step := range route.Steps[path.Earlier:] {
		if unit := s.nodes[step.ID]; unit != nil {
			path.Steps = append(path.Steps, stepView{unit, s.nodes[step.Teaches.ID], s.nodesOf(step.Alternatives), s.nodesOf(step.Helpful)})
		}
	}
	for _, gap := range route.Gaps {
		path.Gaps = append(path.Gaps, gap.Name)
	}
	for i, step := range path.Steps {
		place := pathPlace{Path: path, Next: path.Target}
		if i > 0 {
			place.Previous = path.Steps[i-1].Unit
		}
		if i+1 < len(path.Steps) {
			place.Next = path.Steps[i+1].Unit
		}
		step.Unit.standOn(place)
	}
	return nil
}

// standOn keeps the longest path of each track, which is the one that leads furthest.
func (n *node) standOn(place pathPlace) {
	at := slices.IndexFunc(n.Steps, func(other pathPlace) bool { return other.Path.Audience == place.Path.Audience })
	if at < 0 {
		n.Steps = append(n.Steps, place)
	} else if len(place.Path.Steps) > len(n.Steps[at].Path.Steps) {
		n.Steps[at] = place
	}
}

func (s *site) writePaths() error {
	for _, path := range s.Paths {
		if err := s.writePage(path.URL, "path", "Path to "+path.Target.pageTitle(), "learn", path); err != nil {
			return err
		}
	}
	taught := slices.DeleteFunc(slices.Concat(s.claims, s.concepts), func(n *node) bool { return len(n.Paths) == 0 })
	return s.writePage("learn.html", "learn", "Learn", "learn", taught)
}

// A topicView serves the page of a concept and that of a unit.
type topicView struct {
	*node
	Text            template.HTML
	Byline, License string
	Declarations    []string
	Crosswalks      []object.Crosswalk
	Relations       []linkGroup

	Lesson                  *lesson.Status
	Target                  *node
	Objectives, Assumptions []template.HTML
	Marking                 string
}

func (s *site) writeConcepts() error {
	for _, n := range s.concepts {
		head, err := object.LoadRecord(s, n.head)
		if err != nil {
			return err
		}
		concept, err := object.Load[*object.Concept](s, head.Body)
		if err != nil {
			return err
		}
		view := topicView{node: n, Text: s.textOf(n, concept.Description), Crosswalks: concept.Crosswalks}
		if err := s.writeTopic(view, head, "claims", concept.Description); err != nil {
			return err
		}
	}
	return nil
}

func (s *site) writeUnits() error {
	assessor := lesson.NewAssessor(s, s.Policy)
	for _, n := range s.units {
		status, err := assessor.Assess(n.id)
		if err != nil {
			return err
		}
		unit := status.Unit
		view := topicView{node: n, Lesson: status, Target: s.nodes[unit.Target], Declarations: unit.Declarations, Crosswalks: unit.Crosswalks}
		view.Text, view.Objectives, view.Assumptions = s.vetted(n, typeset.Markdown(unit.Text, s.resolve)), s.setLines(n, unit.Objectives), s.setLines(n, unit.Assumptions)
		for _, ground := range unit.Grounds {
			n.relate("Grounded in", s.nodes[ground.Entity])
		}
		for _, companion := range unit.Companions {
			role := words(companion.Role)
			n.relate(strings.ToUpper(role[:1])+role[1:]+"s", s.nodes[companion.Entity])
		}
		if unit.Exercise != nil {
			view.Marking = fmt.Sprintf("mcl check --statement %s.lean Answer.lean", n.Stem)
			if unit.Exercise.Theorem != "" {
				view.Marking += " --theorem " + verify.ShellWord(unit.Exercise.Theorem)
			}
			err = s.folder.WriteFile(n.Stem+".lean", []byte(unit.Exercise.Statement))
		}
		if err := cmp.Or(err, s.writeTopic(view, status.Head, "learn", unit.Text)); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) relate(label string, other *node) {
	if other != nil {
		n.relations = append(n.relations, relation{label, other})
	}
}

func (s *site) writeTopic(view topicView, head object.Record, section, text string) (err error) {
	view.Byline, view.Relations = bylineOf(head.Version), groupRelations(view.relations)
	if view.License, err = verify.License(s, head); err != nil {
		return err
	}
	markdown := fmt.Sprintf("# %s\n\n%s", plainMarkdown(view.pageTitle()), fenced("text", text))
	return cmp.Or(s.folder.WriteFile(view.Stem+".md", []byte(markdown)), s.writePage(view.URL(), "topic", view.pageTitle(), section, view))
}
