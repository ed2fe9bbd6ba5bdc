package main

import (
	"fmt"
	"io"
	"net/http"
	"sync"
)

// A bank pays once for each idempotency key, and answers a repeated one with the first receipt.
type bank struct {
	// paid is called after each payment, before the bank answers.
	paid func()

	mu       sync.Mutex
	receipts map[string]string
}

func (b *bank) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	payment, err := io.ReadAll(req.Body)
	key := req.Header.Get("Idempotency-Key")
	if err != nil || key == "" {
		http.Error(w, "A refund needs a body and an Idempotency-Key.", http.StatusBadRequest)
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.receipts[key] == "" {
		b.receipts[key] = fmt.Sprintf("receipt R-%d", len(b.receipts)+1)
		fmt.Printf("bank: paid %s\n", payment)
		b.paid()
	} else {
		fmt.Println("bank: has seen this key, and pays nothing")
	}
	fmt.Fprint(w, b.receipts[key])
}
