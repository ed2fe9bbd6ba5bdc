package main

func Example() {
	main()
	// Output:
	// The model is scripted.
	// the model reads a problem: invalid_input at /status allowing [open closed]
	// rate limited: the wrapper waits and retries, at no cost in tokens
	// answer: {Tickets:12}
}
