package mcp

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"time"

	protocol "github.com/mark3labs/mcp-go/mcp"
)

// unwanted marks the answer to a call that its client has cancelled. The protocol
// asks for none, but the library sends one for every call, so the transports drop it.
var unwanted = "cancelled " + rand.Text()

func isUnwanted(message []byte) bool { return bytes.Contains(message, []byte(unwanted)) }

// A quietResponse is an HTTP response that carries no unwanted answer.
type quietResponse struct {
	http.ResponseWriter
	// status waits for the body, which may be dropped.
	status int
}

func (r *quietResponse) WriteHeader(status int) { r.status = status }

func (r *quietResponse) Write(message []byte) (int, error) {
	if !isUnwanted(message) {
		r.sendStatus()
		return r.ResponseWriter.Write(message)
	} else if r.status != 0 {
		r.status = http.StatusAccepted
	}
	return len(message), nil
}

func (r *quietResponse) Flush() {
	r.sendStatus()
	_ = http.NewResponseController(r.ResponseWriter).Flush() // The client may have left.
}

func (r *quietResponse) sendStatus() {
	if r.status != 0 {
		r.ResponseWriter.WriteHeader(r.status)
	}
	r.status = 0
}

const progressInterval = time.Second

// reportProgress tells a client that asked for it how long its call has run, until stop returns.
func (s *Server) reportProgress(ctx context.Context, request protocol.CallToolRequest, action Action) (stop func()) {
	if request.Params.Meta == nil || request.Params.Meta.ProgressToken == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for seconds := 1; ; seconds++ {
			select {
			case <-ctx.Done():
				return
			case <-time.After(progressInterval):
			}
			message := fmt.Sprintf("%s has run for %d s", action.MCP, seconds)
			// A notice that is lost does the call no harm.
			_ = s.core.SendProgressNotificationToClient(ctx, protocol.NewProgressNotification(request.Params.Meta.ProgressToken, float64(seconds), nil, &message))
		}
	}()
	return func() { cancel(); <-stopped }
}
