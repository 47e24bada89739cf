package api

import (
	"crypto/subtle"
	_ "embed" // for the OpenAPI document
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// openAPI is written by `make generate`.
//
//go:embed openapi.json
var openAPI []byte

// Health is the answer of a server that is up.
type Health struct {
	Status string `json:"status"`
}

func (s *service) routes() http.Handler {
	routes := http.NewServeMux()
	open := func(pattern string, answer func(*exchange) error) {
		_, route, _ := strings.Cut(pattern, " ")
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			e := &exchange{ResponseWriter: w, request: r}
			if err := answer(e); err != nil && e.status == 0 {
				e.fail(err)
			}
			s.metrics.countRequest(strings.TrimSuffix(route, "{$}"), e.status)
		})
	}
	guarded := func(pattern string, answer func(*exchange) error) {
		open(pattern, func(e *exchange) error {
			if err := s.authorize(e.request); err != nil {
				return err
			}
			return answer(e)
		})
	}
	post := func(path string, answer func(*exchange, []byte) error) {
		guarded("POST "+path, func(e *exchange) error { return s.withBody(e, answer) })
	}
	post("/v1/check", s.check)
	post("/v1/try", s.try)
	post("/api/check", s.kiminaCheck)
	post("/api/check/{$}", s.kiminaCheck)
	post("/verify", s.kiminaVerify)
	post("/one_pass_verify_batch", s.kiminaVerify)
	for _, path := range []string{"/health", "/health/{$}", "/{$}"} {
		open("GET "+path, func(e *exchange) error { return e.reply(http.StatusOK, Health{"ok"}) })
	}
	guarded("GET /metrics", func(e *exchange) error { return e.send(http.StatusOK, "text/plain; version=0.0.4", s.report()) })
	open("GET /openapi.json", func(e *exchange) error { return e.send(http.StatusOK, "application/json", openAPI) })
	return routes
}

func (s *service) authorize(r *http.Request) error {
	// Any page that the user visits could otherwise post to a loopback port.
	if origin, err := url.Parse(r.Header.Get("Origin")); err != nil || origin.String() != "" && !isLoopback(origin.Hostname()) {
		return object.Errorf(object.BadInput, codeUnauthorized, "a page from another origin cannot use this server").WithRemedy("call it from a program")
	}
	scheme, shown, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if s.token != "" && (!strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(shown), []byte(s.token)) != 1) {
		return object.Errorf(object.BadInput, codeUnauthorized, "the token is missing or wrong").WithRemedy("send the header Authorization: Bearer TOKEN")
	}
	return nil
}

// withBody reads a request's body, and holds room for it until it is answered.
func (s *service) withBody(e *exchange, answer func(*exchange, []byte) error) error {
	tooLarge := object.Errorf(object.BadInput, object.CodeLimit, "the request is over the limit of %d MiB", maxBody>>20).WithRemedy("send fewer proofs at a time")
	if e.request.ContentLength > maxBody {
		return tooLarge
	}
	body := &heldReader{Reader: http.MaxBytesReader(e.ResponseWriter, e.request.Body, maxBody), queue: s.queue}
	defer func() { s.queue.release(0, body.held) }()
	control := http.NewResponseController(e.ResponseWriter)
	_ = control.SetReadDeadline(time.Now().Add(patience))
	data, err := io.ReadAll(body)
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return tooLarge
	} else if object.HasCode(err, codeBusy) {
		return err
	} else if err != nil {
		return object.Invalidf("the request could not be read: %v", err).WithRemedy("send it again")
	}
	_ = control.SetReadDeadline(time.Time{})
	return answer(e, plaintext.Decode(data))
}

// A heldReader takes room in the queue for what it reads.
type heldReader struct {
	io.Reader
	queue *queue
	held  int64
}

func (r *heldReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err := r.queue.reserve(0, int64(n)); err != nil {
		return 0, err
	}
	r.held += int64(n)
	return n, err
}

// decode reads a body that is one JSON object. Fields that it does not know are ignored.
func decode(body []byte, request any) error {
	if err := json.Unmarshal(body, request); err != nil {
		return object.Invalidf("the request cannot be read: %s", strings.TrimPrefix(err.Error(), "json: ")).WithRemedy("/openapi.json describes it")
	}
	return nil
}

// An exchange is one request with its reply.
type exchange struct {
	http.ResponseWriter
	request *http.Request
	status  int // 0 until the reply has begun
}

// send writes the reply, or a further part of it, and passes that on at once.
func (e *exchange) send(status int, contentType string, part []byte) error {
	if e.status == 0 {
		e.status = status
		e.Header().Set("Content-Type", contentType)
		e.Header().Set("X-Accel-Buffering", "no") // or nginx holds answers back
		e.WriteHeader(status)
	}
	control := http.NewResponseController(e.ResponseWriter)
	_ = control.SetWriteDeadline(time.Now().Add(patience))
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	if _, err := e.Write(part); err != nil {
		return err
	}
	return control.Flush()
}

func (e *exchange) reply(status int, value any) error {
	encoded, err := work.MarshalJSON(value)
	if err != nil {
		return err
	}
	return e.send(status, "application/json", append(encoded, '\n'))
}

// statusClientLeft is what nginx logs for a request whose client hung up.
const statusClientLeft = 499

func (e *exchange) fail(err error) {
	failure, status := work.AsError(err), http.StatusInternalServerError
	switch {
	case failure.Code == work.CodeCancelled:
		status = statusClientLeft
	case failure.Code == codeUnauthorized:
		e.Header().Set("WWW-Authenticate", "Bearer")
		status = http.StatusUnauthorized
	case failure.Code == codeBusy:
		if status = http.StatusTooManyRequests; failure.Retryable {
			e.Header().Set("Retry-After", "1")
		}
	case failure.Code == object.CodeLimit:
		status = http.StatusRequestEntityTooLarge
	case failure.Code == string(object.ReasonResourceLimit):
		status = http.StatusUnprocessableEntity // A load balancer would try a 5xx again on every server.
	case failure.Class == object.BadInput:
		status = http.StatusBadRequest
	}
	_ = e.reply(status, struct {
		Error *object.Error `json:"error"`
	}{failure})
}
