package proofsearch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest"
)

// An exported episode gathers what its files say. Any of them may be absent.
type exported struct {
	id    string
	at    ingest.Place
	files []string
	// row is its line of the manifest, and family what the index calls it.
	row, index map[string]string
	summary    *summary
	training   *training
	dossier    *dossier
	exports    []export
	broken     bool
}

type summary struct {
	Mode        string `json:"mode"`
	Episode     string `json:"episode_id"`
	Outcome     string `json:"outcome"`
	Statement   string `json:"root_formal_statement"`
	Fidelity    string `json:"fidelity_status"`
	Certified   bool   `json:"certified"`
	Created     string `json:"created_at"`
	Completed   string `json:"completed_at"`
	Environment string `json:"environment_hash"`
	ImportsHash string `json:"import_manifest_hash"`
	FirstHash   string `json:"trajectory_first_hash"`
	LastHash    string `json:"trajectory_last_hash"`
	Benchmark   string `json:"benchmark_suite"`
}

type training struct {
	Redacted bool              `json:"proof_body_redacted"`
	Records  []json.RawMessage `json:"records"`
	events   []event
}

type exportReader struct {
	in       *ingest.Input
	episodes []*exported
	byID     map[string]*exported
}

func readExports(in *ingest.Input) error {
	r := &exportReader{in: in, byID: map[string]*exported{}}
	// Tables go first, so that episodes come in the manifest's order.
	err := in.Each([]string{".tsv", ".csv"}, func(file string) error {
		if ending := ingest.Ending(file); ending == ".json" || ending == ".md" {
			return nil
		}
		return r.readTable(file)
	})
	err = cmp.Or(err, in.Each([]string{".json", ".md"}, r.readEpisodeFile))
	if err != nil {
		return err
	}
	r.addAll()
	return in.Err()
}

func (r *exportReader) episode(id string, at ingest.Place) *exported {
	e := r.byID[id]
	if e == nil {
		e = &exported{id: id, at: at}
		r.byID[id], r.episodes = e, append(r.episodes, e)
	}
	e.files = append(e.files, at.File)
	return e
}

func (r *exportReader) readTable(file string) error {
	isHeader := func(cells []string) bool {
		has := func(column string) bool {
			return slices.ContainsFunc(cells, func(cell string) bool { return ingest.Key(cell) == column })
		}
		return has("episode_id") && has("problem_version_id")
	}
	err := r.in.Table(file, isHeader, func(line int, fields []ingest.Field) error {
		row := map[string]string{}
		for _, field := range fields {
			row[ingest.Key(field.Name)] = strings.TrimSpace(field.Values[0])
		}
		if row["episode_id"] == "" || row["problem_version_id"] == "" {
			return errors.New("the row lacks its episode or its problem version")
		}
		at := ingest.Place{File: file, Line: line}
		e := r.episode(row["episode_id"], at)
		switch _, isIndex := row["family"]; {
		case isIndex:
			e.index = row
		case row["outcome"] == "":
			e.broken = true
			return errors.New("the row has no outcome")
		case e.row != nil:
			return fmt.Errorf("episode %s is also at %s", e.id, e.at)
		default:
			e.row, e.at = row, at
		}
		return nil
	})
	if errors.Is(err, ingest.ErrNoHeader) && !strings.HasPrefix(path.Base(file), "manifest") {
		return nil
	} else if errors.Is(err, ingest.ErrNoHeader) {
		return errors.New("the manifest has no header with episode_id and problem_version_id")
	}
	return err
}

func (r *exportReader) readEpisodeFile(file string) error {
	id := strings.TrimSuffix(path.Base(file), path.Ext(file))
	isJSON, listed := ingest.Ending(file) == ".json", r.byID[id] != nil
	var parse func(e *exported, text string) error
	var kind export
	switch {
	case isJSON && r.in.Holds(file, `"root_formal_statement"`), isJSON && listed && strings.Contains(file, "public_summary/"):
		parse, kind = (*exported).parseSummary, export{mode: "public_summary", mediaType: "application/json"}
	case isJSON && (listed || r.in.Holds(file, `"records"`, `"proof_body_redacted"`) && !r.in.Holds(file, `"mcip_version"`)):
		parse, kind = (*exported).parseTraining, export{mode: "training", mediaType: "application/json"}
	case ingest.Ending(file) == ".md" && (listed || r.in.Holds(file, rootGoal, trustTable)):
		parse, kind = (*exported).parseDossier, export{mode: "markdown", mediaType: "text/markdown"}
	default:
		return nil
	}
	read := &exported{id: id}
	text, err := r.in.Text(file)
	if err == nil {
		err = parse(read, text)
	}
	e := r.episode(read.id, ingest.Place{File: file})
	if err == nil && slices.ContainsFunc(e.exports, func(other export) bool { return other.mode == kind.mode }) {
		return fmt.Errorf("episode %s has a second %s export", e.id, kind.mode)
	}
	kind.text, e.broken = text, e.broken || err != nil
	e.summary, e.training, e.dossier = cmp.Or(read.summary, e.summary), cmp.Or(read.training, e.training), cmp.Or(read.dossier, e.dossier)
	e.exports = append(e.exports, kind)
	return err
}

func decodeJSON(text string, into any) error {
	err := json.Unmarshal([]byte(text), into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return ingest.AtLine((&ingest.Lines{Text: text}).At(int(syntax.Offset)), fmt.Errorf("not valid JSON: %w", err))
	} else if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "the export"), wrong.Value)
	}
	return err
}

func (e *exported) parseSummary(text string) error {
	e.summary = new(summary)
	if err := decodeJSON(text, e.summary); err != nil {
		return err
	}
	if e.id = cmp.Or(e.summary.Episode, e.id); e.summary.Statement == "" {
		return errors.New("the summary has no root_formal_statement")
	}
	return nil
}

func (e *exported) parseTraining(text string) error {
	e.training = new(training)
	if err := decodeJSON(text, e.training); err != nil {
		return err
	}
	for i, raw := range e.training.Records {
		var record struct {
			Action json.RawMessage `json:"action"`
			Info   step            `json:"info"`
		}
		err := decodeJSON(string(raw), &record)
		if err == nil && record.Action != nil {
			err = decodeJSON(string(record.Action), &record.Info.Action)
		}
		if s := record.Info; err == nil && s.Statement != "" && s.StatementHash != "" {
			err = ingest.CheckHash("statement_hash", s.StatementHash, statementHash(s.Statement))
		}
		if err != nil {
			return fmt.Errorf("record %d: %w", i+1, err)
		}
		e.training.events = append(e.training.events, event{kind: "action", payload: string(raw), step: record.Info})
	}
	return nil
}

func (e *exported) parseDossier(text string) (err error) {
	if e.dossier, err = parseDossier(text); err == nil {
		e.id = e.dossier.episode
	}
	return err
}
