package main

func Example() {
	main()
	// Output: answer: "", error: page "refunds": file does not exist
}
