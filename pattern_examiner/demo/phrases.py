"""What the demo's notes say. `templates.fill` explains the notation."""

from dataclasses import dataclass

TERMS = {
    "bp": "{BP|BP|BP|blood pressure|blood pressure|arterial pressure}",
    "Bp": "{BP|BP|BP|Blood pressure|Blood pressure}",
    "unit": "{ mmHg| mmHg| mm Hg||}",
    "pulse": "{pulse|heart rate|HR} [52-112]{| bpm| and regular}",
    "temperature": "{temperature|temp} [36-37].[0-9]{ °C|}",
    "oxygen": "{SpO2|oxygen saturation|sats} [92-99]%{| on room air}",
    "since": "{for [2-6] days|for [2-8] weeks|for [2-9] months|since last week|on and off for a year}",
    "drug": "{amlodipine 5|ramipril 10|lisinopril 20|losartan 50|bisoprolol 5|candesartan 8|doxazosin 4} mg",
    "relative": "{mother|father|sister|brother|partner|daughter|son}",
}
"""What `$name` stands for, beside the facts of one note: $age, $sex, $complaint and $year."""

MARKS = (
    "SYNTHETIC NOTE, generated for a demo.",
    "Synthetic note: no real patient.",
    "This note is synthetic.",
)

OPENINGS = (
    "$age-year-old $sex {seen|referred|reviewed|attending} {with|for|because of} $complaint.",
    "$age-year-old $sex {who presents with|who reports|troubled by} $complaint $since.",
    "Reason for {visit|referral}: $complaint. The patient is a $sex aged $age.",
)

HISTORY = (
    "{Known|History of|Background of} {hypertension|type 2 diabetes|asthma|hypothyroidism|atrial "
    "fibrillation|gout|chronic kidney disease} and {osteoarthritis|reflux|depression|raised "
    "cholesterol|migraine|anaemia}.",
    "{Denies|No|Reports no} {chest pain|fever|headache|nausea|weight loss}, {palpitations|cough|"
    "dizziness|night sweats} or {shortness of breath|leg swelling|blackouts|blurred vision}.",
    "{Never smoked|Stopped smoking [2-20] years ago|Smokes [5-20] cigarettes a day}{ and drinks "
    "little| and drinks no alcohol|; [2-14] units of alcohol a week}.",
    "Lives {alone|with a partner|with family}{ and walks daily| and manages the stairs|, fully independent}.",
    "{Takes|Currently on|Medication includes} $drug {daily|each morning|at night}{| and "
    "atorvastatin 20 mg| and metformin 500 mg twice daily| and omeprazole 20 mg}.",
    "{No known drug allergies|Allergic to penicillin|Intolerant of {statins|codeine|aspirin}}.",
    "{Sleep|Appetite|Mood|Exercise tolerance} {is unchanged|has improved|has been poor|is good}.",
    "Symptoms are {worse|better|most noticeable} {in the morning|at night|after meals|on exertion|at rest}.",
)

EARLIER_READINGS = (
    "Home {readings|measurements} {average|have been around|are mostly near} <bp>$unit.",
    "{The home diary shows|The home monitor recorded} $bp {between <bp> and|from <bp> to} <high>.",
    "$Bp {was|had been} <high> at the {last visit|pharmacy|pre-operative check|health check}.",
    "{Ambulatory|24-hour} monitoring {gave|showed} a {daytime|night-time} {mean|average} of <bp>$unit.",
    "Since starting $drug, $bp has {fallen|come down|improved} from <high> to <bp>.",
    "{Felt faint|Was light-headed} {last week|on standing|after lunch}, when $bp was <low>.",
    "A $relative {checked|measured|took} the patient's $bp at home and it was <high>.",
)

OTHER_HISTORY = (
    "{Last seen|Last reviewed|Discharged|Bloods were taken|Symptoms began} on <date>{|/$year}.",
    "{Last seen|Referred|Admitted briefly} on <date>{|/$year} {with similar symptoms|for the same problem}.",
    "{Uses|Continues on} fluticasone-salmeterol <inhaler>{ micrograms|} {twice daily|one puff twice a day}.",
    "{Takes|Remains on} valsartan-hydrochlorothiazide <sartan>{ mg|} {daily|for blood pressure}.",
    "{Worried because|Mentions that} a $relative had a $bp of <relative> before a stroke.",
    "Family history: $relative {with hypertension|on treatment}, $bp {around|up to} <relative>.",
)

READINGS = (
    "{Vitals|Vital signs|Observations|Obs}: $bp <bp>$unit, $pulse, $temperature.",
    "{Vitals|Observations|Obs}: $temperature, $pulse, $bp <bp>, $oxygen.",
    "$Bp {today |in clinic |}{is |was |}{<bp>|<bp>|<high>}$unit{|, $pulse}.",
    "$Bp <high>$unit, {repeated after rest|rechecked with a large cuff|second reading} <bp>.",
    "{Seated|Sitting|Lying} $bp <bp>{,| and} standing {<bp>|<low>}$unit.",
    "$Bp <bp> in the {right|left} arm{| and <bp> in the other}.",
    "{Looks well|Comfortable at rest|Alert}, with a $bp of <bp>$unit and $pulse.",
    "{Hypertensive|Pressure raised|Remains hypertensive} at <high>$unit{| despite treatment}.",
    "{Normotensive|Haemodynamically stable|Well controlled} at <bp>$unit.",
    "Weight [54-112] kg, {BMI [19-37]|height [152-191] cm}, {$bp |}<bp>, $pulse.",
    "$Bp {is above|has not reached|is still over} target at <high>$unit.",
)

FINDINGS = (
    "{Chest is clear|Lungs are clear|A few crackles at the bases} and heart sounds are {normal|quiet}.",
    "Abdomen {soft and non-tender|soft, with no masses|mildly tender, without guarding}.",
    "{No|Mild|A trace of} {ankle|peripheral} oedema{|; calves soft|; pulses present}.",
    "{Creatinine [58-160]|Sodium [131-144]|Haemoglobin [98-158]|CRP [1-60]}, {potassium [3-4].[5-9]|"
    "glucose [4-9].[0-9]|cholesterol [3-6].[0-9]}{|, other bloods unremarkable}.",
    "ECG {shows sinus rhythm|is unchanged|shows left ventricular hypertrophy|shows no acute change}.",
)

PLANS = (
    "{Continue|Start|Restart|Switch to} $drug {daily|once a day}{| and check renal function}.",
    "{Advised on|Discussed|Leaflet given on} {salt|diet|weight|smoking|alcohol} and {exercise|sleep|"
    "adherence}.",
    "{Review|Follow up|Telephone call|Repeat bloods} in [2-12] {weeks|weeks|months}{|, or sooner if worse}.",
    "{The patient agrees with the plan|Questions answered|Letter sent to the family doctor}.",
    "{Keep|Bring} a {symptom|blood pressure|medication} diary {for the next visit|for two weeks}.",
)

OTHER_PLANS = (
    "{Target|Goal} $bp {is |}{below |under |}<target>$unit.",
    "{Aim for|Titrate to|We would like} a $bp {of|below|under} <target>$unit{| at home}.",
    "{Call|Return|Seek help} if $bp {is above|exceeds|stays over|reaches} <limit>$unit.",
    "$Bp <high> today, {against a goal of|but should be nearer|and we want} <target>.",
    "{Next appointment|Review|Scan booked|Repeat bloods|Recheck BP} on <date>{|/$year}.",
)


@dataclass(frozen=True)
class Department:
    """What sets one department's notes apart."""

    share: float
    ages: tuple[int, int]
    complaints: str
    findings: tuple[str, ...]
    plans: tuple[str, ...]


DEPARTMENTS = {
    "general practice": Department(
        0.3,
        (30, 88),
        "{headaches|tiredness|a dry cough|low back pain|knee pain|dizzy spells|poor sleep|heartburn}",
        (
            "{Throat and ears|Skin and joints|Thyroid and neck} {look normal|are unremarkable}.",
            "Urine dip {is clear|shows a trace of protein}.",
            "{Rates|Describes|Scores} the {pain|ache|discomfort} {as|at} <pain>{| at worst| on most days}.",
            "Practice nurse {recorded|measured|got} {<bp>|<high>} {this morning|before the visit}.",
        ),
        ("{Influenza|Pneumococcal} vaccine {given|offered}.", "Referred for {physiotherapy|dietary advice}."),
    ),
    "cardiology": Department(
        0.22,
        (45, 90),
        "{chest tightness|palpitations|breathlessness|ankle swelling|resistant hypertension|a blackout}",
        (
            "Echocardiogram {shows|showed} an ejection fraction of [28-64]%{| and a dilated left atrium}.",
            "{Grade|Soft|There is a} <murmur> systolic murmur {at the apex|at the left sternal edge}.",
            "{Right heart catheter:|At catheterisation,} {pulmonary artery|PA} pressure {was |"
            "}<pulmonary>$unit{|, wedge [8-24]}.",
            "On the treadmill $bp rose from <bp> to <high>{| at peak exercise}.",
        ),
        (
            "{Start|Continue|Change to} sacubitril-valsartan <sacubitril>{ mg|} twice daily.",
            "{Holter monitor|Stress echocardiogram|Coronary angiogram} {requested|to be arranged}.",
            "Referred to {cardiac rehabilitation|the heart failure nurses}.",
        ),
    ),
    "emergency": Department(
        0.2,
        (19, 92),
        "{abdominal pain|chest pain|vomiting|a severe headache|flank pain|fever and rigors|nosebleeds}",
        (
            "Pain {score |is |rated |}<pain>{| on arrival|, easing after morphine|, sharp and constant}.",
            "{At triage|On arrival|With the ambulance crew}, $bp {<high>|<low>|<bp>}, $pulse.",
            "{Hypotensive|Pressure dropped} to <low>, {recovering|improving} to <bp> {with|after} fluids.",
            "{Chest X-ray|CT of the head|Bedside ultrasound} {shows nothing acute|is normal}.",
        ),
        (
            "{Admit for observation|Discharged with advice|Referred to the medical team}.",
            "{Paracetamol|Intravenous fluids|An antiemetic} given{| with good effect}.",
        ),
    ),
    "neurology": Department(
        0.16,
        (52, 91),
        "{memory loss|a tremor|unsteady walking|weakness of one arm|word-finding trouble|numb feet}",
        (
            "{MMSE|MoCA} {score |today |is |}<cognition>{|, losing points on recall|, down from last year}.",
            "{Scored|Scores} <cognition> on {cognitive screening|the MoCA|the MMSE}.",
            "{Power|Strength} {is |}<power> in the {left|right} {arm|leg|hand}{|, reflexes brisk}.",
            "{Cranial nerves intact|Gait is slow, with reduced arm swing|Speech is fluent}.",
        ),
        (
            "{Start|Continue|Trial of} carbidopa-levodopa <levodopa>{ mg|} three times daily.",
            "{MRI of the brain|Nerve conduction studies|A carotid scan} {requested|to follow}.",
            "Referred to {the memory service|occupational therapy|the falls team}.",
        ),
    ),
    "ophthalmology": Department(
        0.12,
        (40, 89),
        "{blurred vision|floaters|glare at night|a red eye|poor near vision|diabetic eye changes}",
        (
            "{Visual acuity|Corrected vision|VA} <acuity> {right and|in the right eye,} <acuity> left.",
            "{Vision|Acuity} in the {left|right} eye {is|improves to} <acuity>{| with pinhole| with "
            "glasses}.",
            "Fundi show {arteriolar narrowing|a few microaneurysms|healthy discs|scattered drusen}.",
            "Intraocular pressure [11-24] mmHg in {both eyes|the worse eye}.",
        ),
        ("{Listed for cataract surgery|Retinal photographs taken|Lubricant drops prescribed}.",),
    ),
}

UNMATCHED_SHARES = (0.15, 0.15, 0.5, 0.12, 0.08)
"""Each department's share of the notes in which the rule finds nothing."""
