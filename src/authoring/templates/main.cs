using System;
using System.Collections.Generic;
using System.IO;

class Program
{
    static readonly StreamWriter output = new StreamWriter(Console.OpenStandardOutput());
    static readonly Queue<string> tokens = new Queue<string>();

    static string Next()
    {
        while (tokens.Count == 0)
        {
            var words = Console.ReadLine().Split(new char[0], StringSplitOptions.RemoveEmptyEntries);
            foreach (var word in words) tokens.Enqueue(word);
        }
        return tokens.Dequeue();
    }

    static void Main()
    {
        // Solve the problem here.
        output.Flush();
    }
}
