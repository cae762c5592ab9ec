//! `cargo bench [-- SECTION…]`: the runner beside a floor and its peers. See `docs/performance.md`.

mod workshop;

use workshop::{Result, Workshop, print};

type Section = fn(&Workshop) -> Result<()>;

fn main() -> Result<()> {
    let sections: [(&str, Section); 8] = [
        ("tiny", tiny),
        ("large", large),
        ("peers", peers),
        ("scale", scale),
        ("edit", edit),
        ("interactive", interactive),
        ("stress", stress),
        ("class", class),
    ];
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    let workshop = Workshop::new()?;
    sections
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
        .try_for_each(|(_, section)| section(&workshop))
}

fn sums(shop: &Workshop, folder: &str, count: usize) -> Result<()> {
    (1..=count).try_for_each(|n| {
        shop.write(&format!("{folder}/{n}.in"), &format!("{n} {}\n", 2 * n))?;
        shop.write(&format!("{folder}/{n}.out"), &format!("{}\n", 3 * n))
    })
}

/// 20 cases for `large`, whose numbers are followed by `separator`.
fn large_cases(shop: &Workshop, folder: &str, separator: &str) -> Result<()> {
    let answer = (1_000_000..1_008_000)
        .map(|n| format!("{n}{separator}"))
        .collect::<String>()
        .repeat(250);
    (1..=20).try_for_each(|n| {
        shop.write(&format!("{folder}/{n}.in"), "\n")
            .and(shop.write(&format!("{folder}/{n}.out"), &answer))
    })
}

fn tiny(shop: &Workshop) -> Result<()> {
    sums(shop, "tiny", 1000)?;
    let contestants = [
        ("floor", "./floor ./sum tiny 1000 2"),
        ("runner", "runner test sum tiny -j 2"),
        ("runner --sandbox", "runner test sum tiny -j 2 --sandbox"),
    ];
    shop.race("1,000 tiny cases", 31, &contestants)
}

fn large(shop: &Workshop) -> Result<()> {
    [
        ("lf", "\n"),
        ("crlf", "\r\n"),
        ("spaces", " "),
        ("padded", " \n"),
    ]
    .iter()
    .try_for_each(|(folder, separator)| large_cases(shop, folder, separator))?;
    let contestants = [
        ("floor", "./floor ./large lf 20 2"),
        ("runner", "runner test large lf -j 2"),
        ("runner, CRLF answers", "runner test large crlf -j 2"),
        (
            "runner, tokens",
            "runner test large lf -j 2 --compare tokens",
        ),
        (
            "runner, tokens, CRLF answers",
            "runner test large crlf -j 2 --compare tokens",
        ),
        (
            "runner, a blank ends every line of the answer",
            "runner test large padded -j 2",
        ),
        (
            "runner, tokens, the same",
            "runner test large padded -j 2 --compare tokens",
        ),
        (
            "runner, tokens, every separator differs",
            "runner test large spaces -j 2 --compare tokens",
        ),
    ];
    shop.race("20 cases of 16 MB output", 9, &contestants)
}

fn peers(shop: &Workshop) -> Result<()> {
    shop.install_peers()?;
    sums(shop, "tiny", 1000)?;
    large_cases(shop, "lf", "\n")?;
    for (title, solution, folder, count) in [
        ("Peers on 1,000 tiny cases", "sum", "tiny", 1000),
        ("Peers on 20 cases of 16 MB output", "large", "lf", 20),
    ] {
        let contestants = [
            ("floor", format!("./floor ./{solution} {folder} {count} 2")),
            ("runner", format!("runner test {solution} {folder} -j 2")),
            (
                "toster",
                format!("env RAYON_NUM_THREADS=2 toster --io {folder} ./{solution}"),
            ),
            ("oj", format!("oj test -c ./{solution} -d {folder} -j 2")),
        ];
        shop.race(
            title,
            5,
            &contestants
                .each_ref()
                .map(|(label, line)| (*label, line.as_str())),
        )?;
    }
    Ok(())
}

fn scale(shop: &Workshop) -> Result<()> {
    sums(shop, "some", 5000).and(sums(shop, "many", 50_000))?;
    let contestants = [
        ("runner, 5,000", "runner test sum some -j 2"),
        ("runner, 50,000", "runner test sum many -j 2"),
    ];
    shop.race("Ten times the cases", 3, &contestants)
}

fn edit(shop: &Workshop) -> Result<()> {
    sums(shop, "few", 3)?;
    let contestants = [
        ("g++ -O2 alone", "g++ -O2 sum.cpp -o plain"),
        (
            "runner, after an edit",
            "sh -c 'echo \"// edit\" >> sum.cpp; exec runner test sum.cpp few -j 2'",
        ),
        ("runner, unchanged", "runner test sum.cpp few -j 2"),
    ];
    shop.race("Edit to verdict, a small C++ solution", 7, &contestants)
}

fn interactive(shop: &Workshop) -> Result<()> {
    sums(shop, "one", 1)?;
    shop.shell("mkfifo back")?;
    let contestants = [
        (
            "two piped processes",
            "sh -c './ping < back | ./ping asks > back'",
        ),
        (
            "runner",
            "runner test ping one --interactor ping --time-limit 10",
        ),
    ];
    shop.race("100,000 round trips", 5, &contestants)
}

fn stress(shop: &Workshop) -> Result<()> {
    shop.shell("mkdir -p hunt/problems hunt/cases && cp sum.c hunt/problems")?;
    let contestants = [
        (
            "shell loop with diff",
            "bash -c 'for i in $(seq 1000); do ./generate $i > in; ./sum < in > a; ./sum < in > b; diff a b || exit; done'",
        ),
        (
            "runner stress",
            "runner -C hunt stress sum --generator ../generate --reference ../sum --runs 1000 -j 2",
        ),
    ];
    shop.race("1,000 iterations of a stress test", 5, &contestants)
}

fn class(shop: &Workshop) -> Result<()> {
    let code = [
        ("c", include_str!("programs/sum.c"), "//"),
        ("cpp", include_str!("programs/sum.cpp"), "//"),
        ("py", "print(sum(map(int, input().split())))\n", "#"),
    ];
    shop.write("course/runner.toml", "")?;
    for (problem, (extension, source, comment)) in ["a", "b", "c"].into_iter().zip(code) {
        sums(shop, &format!("course/cases/{problem}"), 10)?;
        (1..=200).try_for_each(|n| {
            shop.write(
                &format!("course/work/{n}/{problem}.{extension}"),
                &format!("{comment} student {n}\n{source}"),
            )
        })?;
    }
    let grade = "runner -C course grade work -j 2 --csv grades.csv";
    let first = shop.time(grade)?;
    shop.shell(
        "test $(grep -c ,300 course/grades.csv) = 200 && echo '// again' >> course/work/7/b.cpp",
    )?;
    print(
        "200 students, 3 problems (C, C++, Python) of 10 cases, sandboxed",
        &[
            ("first run", first),
            ("after one resubmission", shop.time(grade)?),
        ],
    );
    Ok(())
}
