package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// These types are the protocol of the Kimina Lean Server, whose clients
// call a snippet valid if its response has no error and no sorry.

// A KiminaCheck is a request to /api/check.
type KiminaCheck struct {
	Snippets []struct {
		ID   string `json:"id"`
		Code string `json:"code"`
	} `json:"snippets"`
	// Timeout is in seconds, and by default 30.
	Timeout float64 `json:"timeout,omitempty"`
	// Infotree must be null, since no info tree is given.
	Infotree *string `json:"infotree,omitempty"`
}

// A KiminaVerify is a request to /verify.
type KiminaVerify struct {
	Codes []struct {
		CustomID json.RawMessage `json:"custom_id"`
		Proof    *string         `json:"proof,omitempty"`
		Code     *string         `json:"code,omitempty"`
	} `json:"codes"`
	// Timeout is in seconds, and by default 300.
	Timeout float64 `json:"timeout,omitempty"`
	// Infotree must be null, since no info tree is given.
	Infotree *string `json:"infotree_type,omitempty"`
}

// A KiminaReply has one result for each snippet, in order.
type KiminaReply struct {
	Results []kiminaResult `json:"results"`
}

type kiminaResult struct {
	// ID and Time are those of /api/check.
	ID   *string  `json:"id,omitempty"`
	Time *float64 `json:"time,omitempty"`
	// CustomID is that of /verify.
	CustomID *string `json:"custom_id,omitempty"`
	// Error is given in place of a response. It has the words "timed out" if time ran out.
	Error    string          `json:"error,omitempty"`
	Response *kiminaResponse `json:"response,omitempty"`
}

type kiminaResponse struct {
	// Env is always 0. No later request can build on it.
	Env      int             `json:"env"`
	Messages []kiminaMessage `json:"messages,omitempty"`
	Sorries  []kiminaSorry   `json:"sorries,omitempty"`
	// Time is that of /verify.
	Time *float64 `json:"time,omitempty"`
}

type kiminaMessage struct {
	Severity string `json:"severity"`
	kiminaRange
	Data string `json:"data"`
}

type kiminaSorry struct {
	kiminaRange
	Goal string `json:"goal"`
}

type kiminaRange struct {
	Pos    kiminaPosition `json:"pos"`
	EndPos kiminaPosition `json:"endPos"`
}

type kiminaPosition struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

func (s *service) kiminaCheck(e *exchange, body []byte) error {
	var request KiminaCheck
	if err := cmp.Or(decode(body, &request), withoutInfotree(request.Infotree)); err != nil {
		return err
	}
	var codes []string
	ids := map[string]bool{}
	for _, snippet := range request.Snippets {
		codes, ids[snippet.ID] = append(codes, snippet.Code), true
	}
	if len(ids) < len(codes) || len(codes) == 0 {
		return object.Invalidf("there must be one snippet or more, and their IDs must differ").WithRemedy(`send {"snippets": [{"id": "1", "code": "Lean text"}]}`)
	}
	return s.inspect(e, codes, s.timeout(request.Timeout, 30*time.Second), func(i int, result *kiminaResult) { result.ID = &request.Snippets[i].ID })
}

func (s *service) kiminaVerify(e *exchange, body []byte) error {
	var request KiminaVerify
	if err := cmp.Or(decode(body, &request), withoutInfotree(request.Infotree)); err != nil {
		return err
	}
	if request.Codes == nil {
		return object.Invalidf(`the request has no "codes"`).WithRemedy(`send {"codes": [{"custom_id": "1", "proof": "Lean text"}]}`)
	}
	var codes []string
	for _, item := range request.Codes {
		codes = append(codes, *cmp.Or(item.Proof, item.Code, new(string)))
	}
	return s.inspect(e, codes, s.timeout(request.Timeout, 300*time.Second), func(i int, result *kiminaResult) {
		id := string(request.Codes[i].CustomID)
		_ = json.Unmarshal(request.Codes[i].CustomID, &id) // A number comes back as its digits.
		if result.Response != nil {
			result.Response.Time = result.Time
		}
		result.CustomID, result.Time = &id, nil
	})
}

func withoutInfotree(asked *string) error {
	if asked != nil {
		return object.Invalidf("this server gives no info trees").WithRemedy("leave out that field; the goal at each sorry is under sorries")
	}
	return nil
}

// inspect replies with a result for each snippet, which label completes.
func (s *service) inspect(e *exchange, codes []string, timeout work.Duration, label func(int, *kiminaResult)) error {
	reply := KiminaReply{Results: []kiminaResult{}}
	err := each(e.request.Context(), s.queue, len(codes), true, func(ctx context.Context, i int) kiminaResult {
		result := s.inspectOne(ctx, codes[i], timeout)
		label(i, &result)
		return result
	}, func(result kiminaResult) error {
		reply.Results = append(reply.Results, result)
		return nil
	})
	if err != nil {
		return err
	}
	return e.reply(http.StatusOK, reply)
}

func (s *service) inspectOne(ctx context.Context, code string, timeout work.Duration) kiminaResult {
	input := s.input([]byte(code))
	input.Timeout = timeout
	var found lean.Inspection
	reply, err := s.call(ctx, porcelain.InspectStep, input)
	if err == nil {
		err = json.Unmarshal(reply.JSON, &found)
	}
	result := kiminaResult{Time: new(found.Time.Seconds())}
	switch {
	case strings.TrimSpace(code) == "": // It would count as valid.
		result.Error = "the snippet is empty"
	case err != nil:
		result.Error = work.WithRemedy(err)
	case strings.Contains(found.Stopped, "time limit"):
		result.Error = fmt.Sprintf("Lean timed out: %s", found.Stopped)
	case found.Stopped != "":
		result.Error = found.Stopped
	default:
		result.Response = responseOf(found)
	}
	if ctx.Err() == nil {
		s.metrics.countSnippet(result.Error == "" && found.Faultless())
	}
	return result
}

func responseOf(found lean.Inspection) *kiminaResponse {
	response := &kiminaResponse{}
	for _, m := range found.Messages {
		place := kiminaRange{kiminaPosition{m.Line, m.Column}, kiminaPosition{m.EndLine, m.EndColumn}}
		switch open := (kiminaSorry{place, m.Message}); {
		case m.Severity != "sorry":
			response.Messages = append(response.Messages, kiminaMessage{m.Severity, place, m.Message})
		case !slices.Contains(response.Sorries, open):
			response.Sorries = append(response.Sorries, open)
		}
	}
	return response
}
