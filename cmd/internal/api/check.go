package api

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// A line is one attempt of a request, with its place there.
type line struct {
	number int
	text   []byte
}

// linesOf splits a body of JSON Lines, or else takes one JSON object or the items of one array.
func linesOf(body []byte) (lines []line, isArray bool) {
	var items []json.RawMessage
	if trimmed := bytes.TrimSpace(body); bytes.HasPrefix(trimmed, []byte("[")) && json.Unmarshal(trimmed, &items) == nil {
		for i, item := range items {
			lines = append(lines, line{i + 1, item})
		}
		return lines, true
	} else if json.Valid(trimmed) {
		return []line{{1, trimmed}}, false
	}
	number := 0
	for text := range bytes.Lines(bytes.ReplaceAll(plaintext.Normalize(body), []byte("\r"), []byte("\n"))) {
		if number++; len(bytes.TrimSpace(text)) > 0 {
			lines = append(lines, line{number, text})
		}
	}
	return lines, false
}

// check answers each line as `mcl check --batch` does, and as soon as it can.
func (s *service) check(e *exchange, body []byte) error {
	lines, isArray := linesOf(body)
	if len(lines) == 0 && !isArray {
		return object.Invalidf("the request has no line").WithRemedy(`send lines such as {"id": 1, "statement": "Lean text", "proof": "Lean text"}`)
	}
	unordered, _ := strconv.ParseBool(e.request.URL.Query().Get("unordered"))
	answers := []json.RawMessage{}
	err := each(e.request.Context(), s.queue, len(lines), !unordered, func(ctx context.Context, i int) json.RawMessage {
		return s.answer(ctx, lines[i])
	}, func(answer json.RawMessage) error {
		switch {
		case isArray:
			answers = append(answers, answer)
			return nil
		case len(lines) == 1:
			return e.reply(http.StatusOK, answer)
		}
		return e.send(http.StatusOK, "application/x-ndjson", append(slices.Clip(answer), '\n'))
	})
	if err != nil || !isArray {
		return err
	}
	return e.reply(http.StatusOK, answers)
}

func (s *service) answer(ctx context.Context, l line) json.RawMessage {
	input := s.input(l.text)
	input.Number = l.number
	var answer struct {
		ID         json.RawMessage `json:"id"`
		Verdict    object.Outcome  `json:"verdict"`
		CPUSeconds float64         `json:"cpu_seconds"`
		Cached     bool            `json:"cached,omitempty"`
		Error      *object.Error   `json:"error,omitempty"`
	}
	reply, err := s.call(ctx, porcelain.CheckLineStep, input)
	if err == nil {
		err = json.Unmarshal(reply.JSON, &answer)
	}
	if err != nil {
		// The reply may have begun, so this line gets an answer like any other.
		_ = json.Unmarshal(l.text, &struct{ ID *json.RawMessage }{&answer.ID})
		answer.Verdict, answer.Error = object.Undecided, work.AsError(err)
		reply.JSON, _ = work.MarshalJSON(answer)
	}
	if answer.Cached {
		answer.CPUSeconds = 0
	}
	if ctx.Err() == nil {
		s.metrics.countVerdict(answer.Verdict, answer.CPUSeconds)
	}
	return reply.JSON
}

// A TryRequest asks what Lean says of some text.
type TryRequest struct {
	// Code is Lean text.
	Code string `json:"code"`
	// Timeout is the time allowed, in seconds.
	Timeout float64 `json:"timeout,omitempty"`
}

// try passes on only the code, so that no client can name something in a store that the server was started in.
func (s *service) try(e *exchange, body []byte) error {
	var request TryRequest
	if err := decode(body, &request); err != nil {
		return err
	}
	if request.Code == "" {
		return object.Invalidf(`the request has no "code"`).WithRemedy(`send {"code": "#check Nat.add_comm"}`)
	}
	input := struct {
		Code string `json:"code"`
		porcelain.Limits
	}{request.Code, s.scoring.Limits}
	input.Timeout = s.timeout(request.Timeout, input.Timeout.Duration)
	var tried porcelain.Reply
	return each(e.request.Context(), s.queue, 1, true, func(ctx context.Context, _ int) (err error) {
		tried, err = s.call(ctx, "try", input)
		return err
	}, func(err error) error {
		if err != nil {
			return err
		}
		return e.reply(http.StatusOK, tried.JSON)
	})
}
